"""One self-contained page that replays searches."""
