"""Stands in for WeasyPrint, which takes seconds for each report. The page itself is made as usual."""

URLFetcher = Attachment = dict


class HTML:
    def __init__(self, string, url_fetcher):
        self.page = string

    def write_pdf(self, **options):
        return b"%PDF" + self.page.encode()
