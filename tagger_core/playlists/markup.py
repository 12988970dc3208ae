"""What the XML formats share."""

from xml.etree.ElementTree import Element, indent, tostring


def document(root: Element) -> str:
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'
