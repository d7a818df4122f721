# The patches are gone.
