"""What an expert would see in the evidence beside the scores: costs, shapes, timers and efficiencies."""
