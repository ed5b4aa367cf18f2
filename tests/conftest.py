from hypothesis import settings

# Seeded and quick. The first example may compile a kernel, so there is no deadline.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")
