"""Pictures for people: annotated frames, and frames with concealed tiles masked."""
