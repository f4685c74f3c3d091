"""The SASS, PTX and source lines of one launch."""
