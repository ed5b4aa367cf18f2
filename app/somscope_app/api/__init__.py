"""The REST routes and the frame socket. They validate, call a worker and return its answer."""
