def pytest_collectstart(collector):
    """nbval compares a result's text. Its HTML embeds figures, whose bytes vary with the fonts."""
    if collector.path.suffix == ".ipynb":
        collector.skip_compare += ("text/html",)
