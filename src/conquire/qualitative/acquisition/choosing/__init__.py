"""Level `open`: what people have chosen on screens, what follows from it, and what is probably still missing."""
