"""Finding secrets, and taking them out of whatever afterword stores, prints or sends."""
