"""Turn the files that people keep into lines of text, each of which knows its place.

`folders` finds the files, `files` reads one of any format, and `lines` is what comes out.
"""
