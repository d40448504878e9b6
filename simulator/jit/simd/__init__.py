"""All of the vector code: a processor or a device that needs other instructions changes only this package."""
