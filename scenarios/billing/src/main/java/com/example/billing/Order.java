package com.example.billing;

public record Order(String id, String item) {}
