"""The notebook widget.

The `page` sends each click to the `controller`, and shows the `view` that comes back. It knows no
rules. Only `widget` needs the ``notebook`` extra.
"""
