"""Many pieces put together. Start at `whole`."""
