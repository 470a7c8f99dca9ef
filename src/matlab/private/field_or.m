function value = field_or(cfg, name, fallback)
%FIELD_OR A field of cfg, or the fallback if there is none.
value = fallback;
if isfield(cfg, name)
    value = cfg.(name);
end
end
