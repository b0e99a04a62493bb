"""Readers for images, tables, TPS and SVG files, and writers for results."""
