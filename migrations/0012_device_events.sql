-- Lets a revocation find what a phone has asked for, without reading every event.
CREATE INDEX events_by_device ON events (device, kind, work) WHERE device NOT NULL;
