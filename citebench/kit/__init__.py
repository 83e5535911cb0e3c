"""What models share: features, text vectors, graph sampling, layers and the training loop."""
