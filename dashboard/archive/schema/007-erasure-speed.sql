-- An erasure looks for the hands and clips in each stretch of footage that a customer is in.
CREATE INDEX hands_by_footage ON hands (footage, end, start);
CREATE INDEX incidents_by_footage ON incidents (footage, clip_end, clip_start);
