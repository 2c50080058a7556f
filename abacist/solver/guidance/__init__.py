"""The policy and value networks that guide the search. `learning` trains them."""
