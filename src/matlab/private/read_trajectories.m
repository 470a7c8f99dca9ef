function trajectory = read_trajectories(file)
%READ_TRAJECTORIES mcxlab's fifth output, from a .mct file. Photons count from 1.
table = read_records(file);
[numbers, order] = sort(typecast(table(1, :), 'uint32') + 1);
table = [single(numbers); table(2:end, order)];
trajectory = struct('pos', table(2:4, :)', 'id', numbers', 'data', table);
if size(table, 1) > 6
    trajectory.iquv = table(7:10, :)';
end
end
