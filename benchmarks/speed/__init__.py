"""Every page control, command and public function, at four sizes."""
