"""What a map says about its rows: quality, clusters, profiles and outliers."""
