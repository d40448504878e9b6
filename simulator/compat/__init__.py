"""What is kept only so that programs and stored files of older releases go on working."""
