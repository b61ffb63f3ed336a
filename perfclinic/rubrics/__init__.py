"""Each rubric's score, checks, questions' figures and gains. None of them knows a tool's format."""
