"""The analysis core: a frame and its time in, a result out, with no clock, socket or Qt."""
