- id: irlens-check
  name: irlens check
  description: Fails if a model is malformed, or does not meet the expectations given in `args`.
  entry: irlens-pre-commit
  # It uses the installed package, since building one for the hook would take minutes.
  language: system
  files: \.(onnx|pt2|pte|tflite|tosa)$
