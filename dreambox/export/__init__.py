"""A cart, or the emulator, as a program that needs no Python.

| Step | Where |
|---|---|
| Copy what `pack` would take of the cart | `staging` |
| Find the packages that it imports, and play its first frames | `imports`, `trial` |
| Compile the kernels for each instruction set, and link them as shared libraries | `kernels` |
| Meanwhile, gather Python, dreambox and those packages | `freezing`, `scrubbing`, `licences` |
| Play the result, and only then put it in its place | `exporting` |

The result is a folder, since a single file would have to unpack itself at every start. It starts in
`dreambox/cli/exported.py`, and loads its kernels through `dreambox/jit/libraries.py`.
"""
