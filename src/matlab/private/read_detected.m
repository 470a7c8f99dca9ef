function [detected, seeds] = read_detected(file, cfg, is_w_extra)
%READ_DETECTED mcxlab's second and fourth outputs, from a .mch file if the run wrote one.
%   A column W that cfg did not ask for stays out of the table, and is a field only if it matters.
detected = struct('data', [], 'prop', cfg.prop, 'unitinmm', field_or(cfg, 'unitinmm', 1));
seeds = struct('data', []);
if ~isfile(file)
    return
end
[detected.data, header, rest] = read_records(file);
count = size(detected.data, 2);
if cfg.issaveseed
    seeds.data = reshape(typecast(rest(1:4 * count), 'uint8'), 16, count);
end

names = {'detid', 'nscat', 'ppath', 'mom', 'p', 'v', 'w0', 's'};
widths = [1, header.media, header.media, header.media, 3, 3, 1, 4] .* bitget(header.columns, 1:8);
ends = cumsum(widths);
for i = find(widths)
    field = detected.data(ends(i) - widths(i) + 1:ends(i), :)';
    if strcmp(names{i}, 'nscat') || (strcmp(names{i}, 'w0') && header.patterns > 1)
        field = reshape(double(typecast(field(:), 'uint32')), size(field));
    end
    detected.(names{i}) = field;
end
if is_w_extra
    detected.data(end, :) = [];
    if all(detected.w0 == 1)
        detected = rmfield(detected, 'w0');
    end
end
if widths(1) > 0 && header.sources > 1
    detected.srcid = floor(max(detected.detid, 0) / 65536);
    detected.detid = detected.detid - 65536 * detected.srcid;
end
end
