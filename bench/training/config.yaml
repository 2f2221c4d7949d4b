# A state or a decision is one token in ninety, and one epoch on a small corpus has to teach it.
tutoring:
  weights: { state: 10, decisions: 5 }
# So that `solve` gives the model's own first answer.
reasoning: { samples: 1, override_confidence: 2 }
