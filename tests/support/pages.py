from gcnpipe.reports import page
from gcnpipe.reports.listings import listings


def render(results):
    return page.render(results, listings(results))
