"""Training the networks in `guidance` on generated problems. Only `training` needs PyTorch."""
