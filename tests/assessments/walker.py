"""Walks a graph through its pages."""

import html
import re

from django.urls import reverse

from assessments.scoring.case import result_of


class Walker:
    def __init__(self, client, assessment, graph):
        self.client, self.assessment, self.graph = client, assessment, graph

    def url(self, view, *names):
        graph = [] if view == "topics" else [self.graph]
        return reverse(f"walks:{view}", args=[self.assessment.pk, *graph, *names])

    def page(self, view, *names):
        return self.client.get(self.url(view, *names)).text

    def hidden(self, url):
        found = re.findall(r'type="hidden" name="([^"]+)" value="([^"]*)"', self.client.get(url).text)
        return {name: html.unescape(value) for name, value in found}

    def press(self, question, action, follow=False, **fields):
        """Opens the question, as a browser would, and sends its form."""
        url = self.url("question", question)
        return self.client.post(url, self.hidden(url) | {"action": action} | fields, follow=follow)

    def answer(self, note="", follow=False, **replies):
        for name, reply in replies.items():
            response = self.client.post(
                self.url("question", name), {"action": reply, "note": note}, follow=follow
            )
        return response

    def type(self, question, note="", **figures):
        fields = {f"figure-{name}": text for name, text in figures.items()}
        return self.press(question, "save", follow=True, note=note, **fields)

    def explore(self, name, side):
        return self.client.post(self.url("branches", name), {"action": f"explore-{side}"})

    @property
    def walks(self):
        return [walk for walk in result_of(self.assessment).diagnosis.walks if walk.id == self.graph]

    @property
    def walk(self):
        return self.walks[0]
