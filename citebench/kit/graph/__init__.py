"""The citation graph year by year, samplers over it, and fused message passing."""
