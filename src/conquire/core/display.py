"""Pictures and tables in Jupyter."""


class Displayable:
    """Something that a notebook shows as HTML."""

    def _repr_html_(self) -> str:
        # The one import that points upwards: Jupyter asks the object itself for its picture.
        from conquire.reports.pages import fragment

        return fragment(self)
