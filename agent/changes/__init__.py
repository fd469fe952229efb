"""The changes that the model may ask for. `proposals.all_kinds` lists them."""
