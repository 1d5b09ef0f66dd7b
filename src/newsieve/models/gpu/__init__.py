"""The encoder on an NVIDIA GPU: bf16, packed tokens, fused kernels and CUDA graphs."""
