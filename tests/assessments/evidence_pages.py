"""Steps that the tests of evidence and results share."""

import re
from html import unescape
from urllib.parse import unquote

from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils.html import strip_tags

# On 2 cores E = 100 / (2 × 55) = 0.909; on 4 it is 100 / (4 × 40) = 0.625, and on 8 it is 0.329.
TIMES = b"cores,time (s)\n1,100\n2,55\n4,40\n8,38\n"
MARKUP = "<img src=x onerror=alert(1)>"


def url(name, assessment, *more):
    return reverse(name, args=[assessment.pk, *more])


def words(response):
    assert response.status_code == 200
    return " ".join(unescape(strip_tags(response.text)).split())


def upload(client, assessment, *files):
    chosen = [SimpleUploadedFile(name, content) for name, content in files]
    return client.post(url("evidence:upload", assessment), {"uploads": chosen}, follow=True)


def type_figures(client, assessment, typed):
    return client.post(url("evidence:figures", assessment), typed, follow=True)


def cited_links(html):
    return {unescape(link) for link in re.findall(r'class="cited" href="([^"]+)"', html)}


def leads_to_its_place(client, link):
    path, _, anchor = link.partition("#")
    response = client.get(path)
    if anchor.startswith(":~:text="):
        return unquote(anchor.removeprefix(":~:text=")) in words(response)
    return response.status_code == 200 and (not anchor or f'id="{anchor}"' in response.text)
