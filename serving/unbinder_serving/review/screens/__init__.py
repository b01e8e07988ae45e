"""The routes behind each screen. They fetch, check and store, and leave the thinking to the library."""
