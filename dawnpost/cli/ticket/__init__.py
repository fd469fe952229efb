"""The commands of `dawnpost ticket` other than listing. Each module holds a `group`."""
