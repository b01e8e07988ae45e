"""Reading the stages' results back out of a workspace, with people's labels and corrections laid over them."""
