"""The routes behind each screen. They parse a request, call the api and format the reply."""
