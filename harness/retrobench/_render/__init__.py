"""Numbers into text, pages and figures. Whatever users wrote stays text."""
