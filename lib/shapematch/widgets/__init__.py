"""Controls and live views."""
