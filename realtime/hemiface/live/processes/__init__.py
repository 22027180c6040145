"""Starting and watching processes.

- `child`: a function in another process, which ends with its parent.
- `supervised`: a child that must answer pings, and one that is restarted when it does not.
- `detached`: a whole `hemiface` command, which goes on after its parent has gone.
"""
