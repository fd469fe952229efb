"""The model's tools. `toolbox` lists the functions that offer them.

A question's words never decide which are offered. Every request carries them all, so their descriptions are short.
"""
