"""Stage 1, on the cart's thread: checks each call, copies its data, and queues jobs for it."""
