"""From a result to its first page: three replies and the recommendations, as the assessor left them."""
