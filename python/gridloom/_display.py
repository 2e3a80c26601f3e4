"""What Jupyter shows."""

from collections.abc import Iterable


def notebook_html(text: str, pictures: Iterable[tuple[str, str]]) -> str:
    """A text, and SVG pictures with their titles. As images, they keep their styles to themselves."""
    import base64
    import html

    images = (
        f'<p><img alt="{html.escape(title)}" src="data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}">'
        for title, svg in pictures
    )
    return f"<pre>{html.escape(text)}</pre>{''.join(images)}"
