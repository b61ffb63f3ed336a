"""A site's own video links."""

from assessments.models import VideoLink


def attach_video(concept_id: str, title: str, url: str) -> None:
    """Attaching an address again gives it the new title."""
    VideoLink.objects.update_or_create(concept=concept_id, url=url, defaults={"title": title})
