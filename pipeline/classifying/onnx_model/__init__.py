"""A checkpoint's networks on ONNX Runtime, so that serving on a CPU needs no torch."""
