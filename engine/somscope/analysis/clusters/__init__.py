"""Groups of nodes: `sample` → `islands` → `cuts`, judged by `separation` → `suggest` → `tree`."""
