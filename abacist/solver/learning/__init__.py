"""The policy and value networks. Only `training` needs PyTorch."""
