"""The first screen: kernels by time, and the views of the whole report."""
