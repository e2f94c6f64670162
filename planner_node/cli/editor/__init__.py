"""The site editor: a page on which zones and stations are drawn."""
